"""One small protocol for a model, and the providers that speak it."""
