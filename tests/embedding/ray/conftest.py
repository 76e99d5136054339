"""A real Ray cluster on loopback: a head that does no work, and two workers of one CPU each."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from PIL import Image, ImageOps

from finename.samples import sample_photos

# Read when Ray is imported. Without the first, it finds its address by a route to a public one.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    from ray.cluster_utils import Cluster

    # Even with usage statistics off, a head asks the clouds' metadata services where it runs,
    # unless it finds a cluster configuration in its home folder.
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n", encoding="utf-8")
    # Pytest's own folders have names too long for a socket's path.
    sessions = tempfile.mkdtemp(prefix="ray")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_TMPDIR", sessions)
        # Some twenty processes import Ray, and an installer may have left it uncompiled.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        cluster = Cluster(enable_token_auth=False)
        try:
            with patch.context() as head:
                head.setenv("HOME", str(home))
                cluster.add_node(
                    num_cpus=0,
                    node_ip_address="127.0.0.1",
                    include_dashboard=False,
                    _system_config={
                        "health_check_initial_delay_ms": 0,
                        "health_check_period_ms": 500,
                    },
                )
            for _ in range(2):
                cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1")
            yield cluster
        finally:
            cluster.shutdown()
            shutil.rmtree(sessions, ignore_errors=True)


@pytest.fixture(scope="module")
def many(tmp_path_factory) -> Path:
    """A batch for each worker, one more that waits, and a broken file."""
    folder = tmp_path_factory.mktemp("photos")
    for sample in sample_photos():
        image = Image.open(sample).convert("RGB")
        for border in range(0, 12, 3):
            ImageOps.crop(image, border).save(folder / f"{sample.stem}-{border}.jpg")
    (folder / "broken.jpg").write_bytes(b"not a photo")
    return folder
