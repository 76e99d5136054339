"""The fast CPU path: the default models as int8 OpenVINO graphs, built from their weights.

The graphs are written out here instead of traced from torch. That needs no torch at run time, and
allows what a converter does not: a quantisation scale for each token, and token merging.
"""

# Names the tokens that a photo gets. Any change to those needs a new one, or caches would mix.
RECIPE = "int8 v2"
# Runs and classifiers that were made with it go on using it. Texts have had no other.
FIRST_RECIPE = "int8 v1"
