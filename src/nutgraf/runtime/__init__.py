"""Transformer layers as ONNX graphs: building, caching and running them on a CPU."""
