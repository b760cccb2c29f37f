interface Aim {
  hint: TextKey;
  hintSince: number;
  hold: { first: Glance; since: number; frames: number } | null;
  progress: number; // from 0 to 1
}

/** What the viewfinder shows. */
interface Finder {
  stream: MediaStream | null;
  failed: boolean;
  size: Size | null; // of the live picture, once there is one
  aim: Aim;
  conditions: Condition[];
  automatic: boolean;
  torch: boolean;
}

type FinderActions = Record<"shoot" | "close" | "usePicker" | "toggleAutomatic" | "toggleTorch", () => unknown>;
