type Network = (rgb: Pixels) => Promise<Outputs>;

interface Networks {
  classify: Network;
  segment: Network;
}

interface Job {
  frame?: ImageBitmap; // from the viewfinder, in place of a photo
}

/** What the classifier makes of one frame of the viewfinder. */
interface Glance extends Diagnosis {
  thumbnail: Uint8Array; // a few RGB pixels, to tell whether the camera has moved
}
