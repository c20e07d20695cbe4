"""ONNX's tree operators, as onnxruntime runs them."""
