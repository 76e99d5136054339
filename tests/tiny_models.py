"""Real checkpoints that are small enough to make on the spot."""

import string


def save_tiny_clip(folder, seed):
    """A real CLIP checkpoint with random weights, which reads text letter by letter."""
    import torch
    from transformers import CLIPConfig, CLIPImageProcessor, CLIPModel, CLIPTokenizer

    letters = [*string.ascii_lowercase, *(f"{letter}</w>" for letter in string.ascii_lowercase)]
    tokens = [*letters, "?", "<|startoftext|>", "<|endoftext|>"]
    tower = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
    }
    ends = {"bos_token_id": len(tokens) - 2, "eos_token_id": len(tokens) - 1}
    config = CLIPConfig(
        text_config=tower | ends | {"vocab_size": len(tokens), "max_position_embeddings": 40},
        vision_config=tower | {"image_size": 32, "patch_size": 8},
        projection_dim=24,
        logit_scale_init_value=4.6,  # As a trained CLIP has it.
    )
    torch.manual_seed(seed)
    CLIPModel(config).save_pretrained(folder)
    CLIPImageProcessor(size={"shortest_edge": 32}, crop_size=32).save_pretrained(folder)
    vocabulary = {token: number for number, token in enumerate(tokens)}
    CLIPTokenizer(vocab=vocabulary, merges=[], unk_token="?").save_pretrained(folder)
    return folder


def save_tiny_detector(folder, class_name):
    """A closed-set detector that is sure of `class_name` in the middle of any frame."""
    import torch
    import transformers

    config = transformers.YolosConfig(
        hidden_size=8,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=8,
        image_size=[32, 32],
        num_detection_tokens=3,
        id2label={0: "person", 1: class_name},
    )
    model = transformers.YolosForObjectDetection(config)
    with torch.no_grad():
        model.class_labels_classifier.layers[-1].bias[1] = 9
    model.save_pretrained(folder)
    size = {"shortest_edge": 32, "longest_edge": 64}
    transformers.YolosImageProcessor(size=size).save_pretrained(folder)
    return folder
