"""Boxes that the user brings, from a detector of their own or drawn by hand."""

from finename.subjects.box_files.finder import BoxFile, read_boxes

__all__ = ["BoxFile", "read_boxes"]
