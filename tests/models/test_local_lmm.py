import pytest
from PIL import Image
from served_lmm import MODEL
from skimage import data

from finename.models.lmms.lmm import LmmUnusable, Question
from finename.models.lmms.local import LocalLmm
from finename.photos.jpeg import encode_jpeg

pytestmark = pytest.mark.slow


@pytest.fixture
def cat():
    return encode_jpeg(Image.fromarray(data.chelsea()), 1024)


def test_a_real_model_sees_the_photo(cat, capfd):
    lmm = LocalLmm(MODEL)
    assert "greedy" in lmm.identity  # downloads the model if need be, which may draw a bar
    capfd.readouterr()

    reply = lmm.ask(Question("Which animal is this? Answer briefly.", (cat,)))

    assert "cat" in reply.text.lower()
    assert not reply.truncated
    assert 64 < reply.prompt_tokens < 128  # one image's worth: the photo was not split into tiles
    assert capfd.readouterr() == ("", "")


def test_weights_are_loaded_only_to_ask_and_a_wrong_kind_of_model_is_explained(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert"}', encoding="utf-8")
    (tmp_path / "preprocessor_config.json").write_text("{}", encoding="utf-8")
    (tmp_path / "model.safetensors").write_bytes(b"first")
    identity = LocalLmm(str(tmp_path)).identity
    (tmp_path / "model.safetensors").write_bytes(b"retrained")
    lmm = LocalLmm(str(tmp_path))
    assert lmm.identity != identity
    with pytest.raises(LmmUnusable, match="answers questions about images"):
        lmm.ask(Question("What is this?"))


@pytest.mark.parametrize(
    "file",
    ["chat_template.jinja", "chat_template.json", "processor_config.json", "tokenizer_config.json"],
)
def test_a_model_passes_the_check_once_it_has_a_chat_template(tmp_path, file):
    for part in ("config.json", "preprocessor_config.json", "model.safetensors"):
        (tmp_path / part).write_text('{"model_type": "llava"}', encoding="utf-8")
    with pytest.raises(LmmUnusable, match="no chat template"):
        LocalLmm(str(tmp_path)).check()

    (tmp_path / file).write_text('{"chat_template": "{{ messages }}"}', encoding="utf-8")
    LocalLmm(str(tmp_path)).check()
