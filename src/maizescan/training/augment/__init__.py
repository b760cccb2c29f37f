"""Random views of photos, in uint8 with OpenCV, so that they cost a small part of a training step."""
