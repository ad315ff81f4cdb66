"""Proteins in, `Evidence` out."""
