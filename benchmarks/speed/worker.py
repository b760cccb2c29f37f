"""The programs that are timed, each in a process of its own: `worker.py PROGRAM [FOLDER]`.

With a folder, it does that one and ends. Without, it reads one job a line and answers with the seconds that it took.
"""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path


def _opened(path):
    from PIL import Image

    if path.suffix == ".heic":
        import pillow_heif

        pillow_heif.register_heif_opener()
    return Image.open(path)


def python_api():
    import maizescan

    model = maizescan.Model()
    return lambda folder, **options: sum(
        result.status != "error" for result in model.diagnose_many(Path(folder).iterdir(), **options)
    )


def decoding_alone():
    """At reduced scale, or from the embedded preview, on all cores."""

    def decode(path):
        with _opened(path) as image:
            image.draft("RGB", (224, 224))
            image.load()

    def run(folder):
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return len(list(pool.map(decode, Path(folder).iterdir())))

    return run


def usual_script():
    import torch
    import torchvision
    from torchvision.transforms import Compose, Normalize, Resize, ToTensor

    network = torchvision.models.squeezenet1_1(num_classes=8).eval()
    prepare = Compose([Resize((224, 224)), ToTensor(), Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])])

    @torch.inference_mode()
    def run(folder):
        return len([network(prepare(_opened(path).convert("RGB"))[None]).argmax() for path in Path(folder).iterdir()])

    return run


def ultralytics():
    import torch
    from ultralytics import YOLO, settings

    settings.update(sync=False)
    model = YOLO("yolo11n-cls.yaml")  # From its configuration: random weights take as long as trained ones.

    def run(folder, batch=1):
        torch.set_num_threads(os.cpu_count())  # It would leave a core unused.
        return sum(1 for _ in model.predict(folder, imgsz=224, batch=batch, stream=True, verbose=False, device="cpu"))

    return run


def one_network():
    """One thread, one photo at a time."""
    import numpy as np

    from maizescan.diagnosis.model_file import new_session

    loaded = {}

    def load(file, runtime):
        session = new_session(Path(file))
        (source,) = session.get_inputs()
        dtype = np.uint8 if "uint8" in source.type else np.float32
        shape = [1, *(length if isinstance(length, int) else 224 for length in source.shape[1:])]
        feed = {source.name: np.random.default_rng(0).integers(0, 256, shape).astype(dtype)}
        if runtime == "ONNX Runtime":
            return lambda: session.run(None, feed)
        import openvino

        core = openvino.Core()
        model = core.read_model(file)
        model.reshape(feed[source.name].shape)
        settings = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32"}
        request = core.compile_model(model, "CPU", settings).create_infer_request()
        return lambda: request.infer(feed)

    def run(file, runtime, count):
        if (file, runtime) not in loaded:
            loaded[file, runtime] = load(file, runtime)
        return len([loaded[file, runtime]() for _ in range(count)])

    return run


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):
        program = globals()[sys.argv[1]]()
    if sys.argv[2:]:
        program(sys.argv[2])
        sys.exit()
    for line in sys.stdin:
        started = time.perf_counter()
        with redirect_stdout(sys.stderr):
            count = program(**json.loads(line))
        print(json.dumps({"seconds": time.perf_counter() - started, "count": count}), flush=True)
