import pytest
from server.app import marked
from server.app.proxy import behind_a_proxy
from server.hosting import static_host

from maizescan import Model
from maizescan.server import build


@pytest.fixture(scope="session")
def model(tmp_path_factory, severity_file):
    return Model(marked.classifier_file(tmp_path_factory.mktemp("marked") / "model.onnx"), severity_model=severity_file)


@pytest.fixture(scope="module")
def server(model):
    with behind_a_proxy(model) as server:
        yield server


@pytest.fixture
def url(server):
    """Of the app in server mode, which starts the sooner. Records are kept alike in both modes."""
    return server.url


@pytest.fixture(scope="session")
def device_url(model, runtime_files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "runtime_files", lambda: runtime_files)
        build.build_site(folder, model)
    with static_host(folder) as host:
        yield f"{host.url}/"
