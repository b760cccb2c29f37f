"""Chromium's fake camera, which plays a file. It reads the file anew each time that it starts."""

import numpy as np


def camera_options(file):
    return ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={file}"]


def write_scene(file, image, frames_a_second=24):
    """One frame of Y4M, which has studio levels, and colour at half the resolution."""
    image = image.convert("YCbCr")
    luma, chroma = np.asarray(image)[..., 0], np.asarray(image.reduce(2))[..., 1:].transpose(2, 0, 1)
    planes = (16 + luma * (219 / 255), 16 + chroma * (224 / 255))
    header = b"YUV4MPEG2 W%d H%d F%d:1 Ip A1:1 C420jpeg\nFRAME\n" % (*image.size, frames_a_second)
    file.write_bytes(header + b"".join(plane.round().astype(np.uint8).tobytes() for plane in planes))
