"""Models that run on this computer, through transformers."""

from likecases.models.local.spec import LocalSpec

__all__ = ["LocalSpec"]
