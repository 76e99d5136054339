"""Encoders and large multimodal models (LMMs), with their caches."""
