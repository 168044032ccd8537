"""Any encoder-decoder that transformers can load, on the CPU or on CUDA."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import transformers
from safetensors import SafetensorError

from nutgraf.errors import ModelError
from nutgraf.model.checkpoint import Checkpoint
from nutgraf.model.vocabulary import Vocabulary

_USUAL_POSITIONS = 512  # for models whose relative positions set no limit


class TransformersBackbone:
    runs_in_parallel = False  # PyTorch has one thread pool for the whole process

    def __init__(self, checkpoint: Checkpoint, *, device: str = "cpu") -> None:
        try:
            self.model: Any = transformers.AutoModelForSeq2SeqLM.from_pretrained(
                checkpoint.folder,
                dtype=torch.float32,
                use_safetensors=True,
                trust_remote_code=False,
            ).to(device)
            tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
                checkpoint.folder, trust_remote_code=False
            )
        except (OSError, ValueError, RuntimeError, SafetensorError) as error:
            cause = str(error).splitlines()[0]
            raise ModelError(f"cannot load the model {checkpoint.name}: {cause}") from error
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise ModelError(f"the model {checkpoint.name} has no fast tokenizer")
        self.vocabulary = Vocabulary(
            tokenizer.backend_tokenizer,
            prefix=checkpoint.task_prefix,
            joins_punctuation=tokenizer.clean_up_tokenization_spaces,
        )
        self.settings = checkpoint.search_settings()
        config = checkpoint.config
        self.max_source_tokens: int = config.get("max_position_embeddings", _USUAL_POSITIONS)
        self.max_summary_tokens = self.max_source_tokens

        # Models scale their states and bias their logits in their own ways. Catching the states
        # where they enter the output layer leaves all but BART's bias to the model.
        self.output_layer: Any = self.model.get_output_embeddings()
        self.logits_bias = getattr(self.model, "final_logits_bias", 0)
        self.model.set_output_embeddings(torch.nn.Identity())
        if hasattr(self.model, "final_logits_bias"):
            self.model.final_logits_bias = torch.zeros(1, device=device)

    @torch.inference_mode()
    def encode(self, tokens: Sequence[int], *, threads: int) -> "TransformersDecoder":
        torch.set_num_threads(threads)
        ids = torch.tensor([tokens], device=self.model.device)
        return TransformersDecoder(self, self.model.get_encoder()(input_ids=ids)[0])


class TransformersDecoder:
    def __init__(self, backbone: TransformersBackbone, encoded: torch.Tensor) -> None:
        self._backbone = backbone
        self._encoded = encoded  # (1, source tokens, width)
        self._cache: Any = None
        self._beams = 1

    @property
    def source_states(self) -> np.ndarray:
        return self._encoded[0].cpu().numpy()

    @property
    def text_vector(self) -> np.ndarray:
        return self._encoded[0].mean(dim=0).cpu().numpy()

    @torch.inference_mode()
    def step(self, tokens: np.ndarray) -> np.ndarray:
        output = self._backbone.model(
            encoder_outputs=(self._encoded.expand(len(tokens), -1, -1),),
            decoder_input_ids=torch.as_tensor(tokens, device=self._encoded.device),
            past_key_values=self._cache,
            use_cache=True,
        )
        self._cache, self._beams = output.past_key_values, len(tokens)
        states: np.ndarray = output.logits.cpu().numpy()  # the output layer was taken off
        return states

    @torch.inference_mode()
    def logits(self, states: np.ndarray) -> np.ndarray:
        tensor = torch.as_tensor(states, dtype=torch.float32, device=self._encoded.device)
        logits: torch.Tensor = self._backbone.output_layer(tensor) + self._backbone.logits_bias
        return logits.cpu().numpy()

    @torch.inference_mode()
    def reorder(self, parents: Sequence[int]) -> None:
        if self._cache is None or list(parents) == list(range(self._beams)):
            return
        # Every beam has the same source, so that half changes only with the number of beams.
        cache = self._cache.self_attention_cache if len(parents) == self._beams else self._cache
        cache.reorder_cache(torch.tensor(parents, device=self._encoded.device))
        self._beams = len(parents)

    @torch.inference_mode()
    def cut(self, length: int) -> None:
        if length == 0:
            self._cache = None
        elif excess := self._cache.get_seq_length() - length:
            self._cache.self_attention_cache.crop(-excess)
