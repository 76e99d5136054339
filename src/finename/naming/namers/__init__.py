"""The sources of candidate names: the lexicon, a checklist, an LMM and its recording."""
