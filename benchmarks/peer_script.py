"""The least that summarizes standard input with CTranslate2: peer_script.py MODEL TOKENIZER."""

import os
import sys

sys.modules.update(torch=None, transformers=None)  # its converters import them if installed

import ctranslate2  # noqa: E402
from tokenizers import Tokenizer  # noqa: E402

tokenizer = Tokenizer.from_file(sys.argv[2])
tokenizer.enable_truncation(1024)
translator = ctranslate2.Translator(sys.argv[1], compute_type="int8", intra_threads=os.cpu_count())
(result,) = translator.translate_batch(
    [tokenizer.encode(sys.stdin.read()).tokens],
    target_prefix=[["<s>"]],
    beam_size=4,
    min_decoding_length=56,
    max_decoding_length=142,
    length_penalty=2.0,
    no_repeat_ngram_size=3,
)
print(tokenizer.decode(list(map(tokenizer.token_to_id, result.hypotheses[0]))))
