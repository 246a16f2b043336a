"""Inference backends: int8 ONNX on a CPU, torch on a GPU."""
