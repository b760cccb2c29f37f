import pytest
import timm
import torch
import torchvision
from safetensors.torch import save_file

from maizescan import MaizescanError
from maizescan.decision.task import Labelling, Task
from maizescan.training.checkpoint import Checkpoint, load_checkpoint
from maizescan.training.networks.classifier import Classifier, HeadLayers
from maizescan.training.networks.pretrained import starting_classifier, starting_weights
from maizescan.training.recipe import NetworkConfig, Recipe, load_recipe

LABELS = ["a", "b", "c"]


def start(**design):
    network = NetworkConfig(**design)
    return starting_classifier(network, Task.of([], LABELS, Labelling()), starting_weights(Recipe(network=network)))


@pytest.mark.parametrize(
    ("recipe", "millions"),
    [
        *{"ml-cnn": 4.88, "inception-v3": 22.34, "vgg16": 21.17, "vgg19": 26.48, "resnet50-head": 24.07}.items(),
        *{"densenet121": 6.96, "resnet50": 23.51, "mobilenet-v2": 2.23, "squeezenet": 0.72}.items(),
    ],
)
def test_the_papers_networks(recipe, millions):
    with torch.device("meta"):  # Only shapes, so no weights are drawn.
        classifier = Classifier(load_recipe(recipe).network, LABELS)
    assert sum(parameter.numel() for parameter in classifier.parameters()) / 1e6 == pytest.approx(millions, abs=0.006)


@pytest.mark.parametrize("backbone", ["test_vit", "test_convnext", "test_mambaout", "test_efficientnet"])
def test_any_family_of_timm_backbone_gives_a_grid(backbone):
    classifier = Classifier(NetworkConfig(backbone=backbone, size=64), LABELS)
    features = classifier.feature_maps(torch.zeros(2, 3, 64, 64))
    assert features.shape[:2] == (2, classifier.head.inputs)
    assert features.shape[2] == features.shape[3] > 1


@pytest.mark.parametrize(
    "design", [NetworkConfig(), NetworkConfig(hidden=[9, 7]), NetworkConfig(hidden=[9], pooling="flatten")]
)
def test_evidence_is_gradient_times_feature(design):
    torch.manual_seed(0)
    features = torch.rand(2, 5, 3, 4, requires_grad=True)
    head = HeadLayers(features.shape[1:], 3, design).eval()
    logits = head(head.pool(features))
    (slope,) = torch.autograd.grad(logits[:, 1].sum(), features)
    same, cells = head.features_and_cells(features)
    torch.testing.assert_close(head.output(same), logits)
    evidence = torch.einsum("nfrc,f->nrc", cells, head.output.weight[1]) / 12
    torch.testing.assert_close(evidence, (slope * features).sum(1), atol=1e-8, rtol=1e-3)


def test_with_avgmax_one_patch_keeps_half_its_weight_among_any_number_of_others():
    maps = torch.zeros(1, 1, 30, 30)
    maps[..., 4, 7] = 1
    assert HeadLayers(maps.shape[1:], 2, NetworkConfig(pooling="avgmax")).pool(maps).item() == pytest.approx(
        0.5, abs=0.001
    )


def test_denoising_removes_noise_and_keeps_levels():
    denoise = Classifier(NetworkConfig(backbone="test_resnet", size=32, denoise=True), LABELS).denoise
    inner = denoise(1 + torch.randn(1, 3, 64, 64, generator=torch.Generator().manual_seed(0)))[..., 4:-4, 4:-4]
    assert inner.mean() == pytest.approx(1, abs=0.05)
    assert inner.std() < 0.6


def test_squeezenet_from_a_torchvision_file(tmp_path):
    theirs = torchvision.models.squeezenet1_1().state_dict()
    torch.save(theirs, tmp_path / "w.pth")
    ours = start(backbone="squeezenet1_1", weights=str(tmp_path / "w.pth"), size=64).backbone.net.state_dict()
    torch.testing.assert_close(dict(ours), {name: theirs[name] for name in theirs if name.startswith("features")})
    with pytest.raises(MaizescanError, match=r"do not fit network\.backbone test_resnet"):
        start(backbone="test_resnet", weights=str(tmp_path / "w.pth"), size=64)


def test_squeezenet_from_torchvisions_download(monkeypatch):
    theirs = torchvision.models.squeezenet1_1().state_dict()
    monkeypatch.setattr(torchvision.models._api, "load_state_dict_from_url", lambda *_, **__: theirs)
    assert start(backbone="squeezenet1_1", size=64).backbone.net.features[0].weight.equal(theirs["features.0.weight"])


def test_vgg19_from_a_file(tmp_path):
    theirs = timm.models.vgg.VGG(timm.models.vgg.cfgs["vgg19"], mlp_ratio=0.01).features.state_dict(prefix="features.")
    save_file(theirs, tmp_path / "w.safetensors")
    ours = start(backbone="vgg19.tv_in1k", weights=str(tmp_path / "w.safetensors"), size=32).backbone.net
    torch.testing.assert_close(dict(ours.state_dict()), dict(theirs))


@pytest.mark.parametrize("backbone", ["squeezenet1_1", "resnet18.a1_in1k"])
def test_a_failed_download_is_an_error_and_never_random_weights(monkeypatch, backbone):
    def offline(*_, **__):
        raise OSError("no route to host")

    monkeypatch.setattr(torchvision.models._api, "load_state_dict_from_url", offline)
    monkeypatch.setattr(timm.models._builder, "load_state_dict_from_hf", offline)
    with pytest.raises(MaizescanError, match=r"Cannot get the pretrained weights.*no route to host"):
        start(backbone=backbone)


def test_pickled_code_is_not_run(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    torch.save({"weight": Trap()}, tmp_path / "w.pth")
    with pytest.raises(MaizescanError, match="plain tensors"):
        load_checkpoint(tmp_path / "w.pth")
    assert not (tmp_path / "ran").exists()


def test_an_earlier_models_scores_are_taken_over_by_name(tmp_path):
    earlier = Classifier(NetworkConfig(backbone="test_resnet", size=32), ["C", "x", "A"])
    Checkpoint.of(earlier).save(tmp_path / "w.safetensors")
    later = start(backbone="test_resnet", size=32, weights=str(tmp_path / "w.safetensors"))
    assert later.head.output.weight[[0, 2]].equal(earlier.head.output.weight[[2, 0]])
