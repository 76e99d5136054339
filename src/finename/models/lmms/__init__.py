"""Large multimodal models, which answer questions about photos."""
