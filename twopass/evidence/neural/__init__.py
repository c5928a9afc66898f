"""The small local models: where their files come from, and how ONNX Runtime runs them."""
