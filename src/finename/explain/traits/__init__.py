"""Traits that tell two classes apart, held to the photos before they are believed."""
