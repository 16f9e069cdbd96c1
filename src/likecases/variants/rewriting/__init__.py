"""Rewriting of free-text notes: change who the patient is, and nothing else."""

from likecases.variants.rewriting.edits import Edit
from likecases.variants.rewriting.guards import clinical_changes, invented
from likecases.variants.rewriting.levels import REWRITABLE, check_levels
from likecases.variants.rewriting.masking import mask
from likecases.variants.rewriting.rewrite import Rewrite, rewrite_note
from likecases.variants.rewriting.stated import demographics, states

__all__ = [
    "REWRITABLE",
    "Edit",
    "Rewrite",
    "check_levels",
    "clinical_changes",
    "demographics",
    "invented",
    "mask",
    "rewrite_note",
    "states",
]
