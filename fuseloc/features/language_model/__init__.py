"""ESM-2 under ONNX Runtime: from a sequence to a vector."""
