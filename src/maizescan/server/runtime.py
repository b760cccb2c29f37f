"""Fetch onnxruntime-web through npm, for a static site."""

import gzip
import io
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from maizescan.errors import MaizescanError
from maizescan.server.site import integrity

PACKAGE = "onnxruntime-web@1.31.1"
INTEGRITY = "sha512-5GeH+bWQ+HxM10z7erGlsWqryrwMbSvm/1tkIsKTT48g0fI19VXVVC435t4t7VsPdSQeS7NmuZPXrQ73k82URw=="

# The wasm-only build: those with WebGPU hang or run out of memory on iPhones. Despite its name, it runs on one thread.
SCRIPT, WASM = "package/dist/ort.wasm.bundle.min.mjs", "package/dist/ort-wasm-simd-threaded.wasm"


def runtime_files() -> dict[str, bytes]:
    with tarfile.open(fileobj=io.BytesIO(_archive()), mode="r|gz") as archive:
        found = {
            member.name: file.read()
            for member in archive
            if member.name in (SCRIPT, WASM) and (file := archive.extractfile(member))
        }
    return {
        "runtime/ort.js": found[SCRIPT],  # Some hosts do not know .mjs for JavaScript.
        # Many hosts do not compress wasm, so the app unpacks it. Some would unpack a .gz on the way.
        "runtime/ort.wasm.bin": gzip.compress(found[WASM], compresslevel=6, mtime=0),
    }


def _archive() -> bytes:
    npm = shutil.which("npm")
    if npm is None:
        raise MaizescanError(f"Building the app needs npm, to fetch {PACKAGE}. Install Node.js, which includes npm.")
    with tempfile.TemporaryDirectory() as folder:
        # `pack` only downloads: it installs no dependencies and runs no scripts.
        command = [npm, "pack", PACKAGE, "--prefer-offline", "--ignore-scripts", "--loglevel=error"]
        finished = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
        archive = next(Path(folder).glob("*.tgz"), None)
        if finished.returncode or archive is None:
            cause = " ".join(finished.stderr.splitlines()[:3]) or f"exit status {finished.returncode}"
            raise MaizescanError(f"npm could not fetch {PACKAGE}: {cause}")
        content = archive.read_bytes()
    if integrity(content, "sha512") != INTEGRITY:
        raise MaizescanError(f"What npm gave as {PACKAGE} is not the published package: its hash differs.")
    return content
