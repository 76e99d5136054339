"""The models used unless the user names another."""

ENCODER = "google/siglip2-base-patch16-224"
# Knows no words, but sees the shapes and textures that tell look-alikes apart.
SECOND_ENCODER = "facebook/dinov2-small"
# Finds what it is asked for in words, and so needs no list of classes.
DETECTOR = "google/owlvit-base-patch32"
# The published sACC figures are under this model.
SENTENCE_MODEL = "sentence-transformers/all-mpnet-base-v2"

# Pinned, because the lexicon's vectors and the int8 graphs are made for these very weights.
REVISIONS = {
    ENCODER: "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    SECOND_ENCODER: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    DETECTOR: "df63b2cea0035ddcf488c15bc2a41f5262a65305",
    SENTENCE_MODEL: "e8c3b32edf5434bc2275fc9bab85f82640a19130",
}
DOWNLOAD_BYTES = {ENCODER: 1_540_000_000, SECOND_ENCODER: 88_000_000, DETECTOR: 615_000_000}
# Fetched by name, since not every mirror of the hub lists a model's files. The weights come last.
FILES = {
    DETECTOR: (
        "config.json",
        "preprocessor_config.json",
        "special_tokens_map.json",
        "tokenizer_config.json",
        "vocab.json",
        "merges.txt",
        "model.safetensors",
    )
}

# Of ENCODER, stated here so that a run from the lexicon need not load its text tower.
LOGIT_SCALE = 112.6689
# Under ENCODER, a class whose best name has a lower mean logit is seldom rightly named.
LEAST_FIT = 12.5
