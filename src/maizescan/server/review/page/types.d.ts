export interface Said {
  labels: string[];
  plant: string[];
  severity: number | null;
}

export interface Photo {
  id: string;
  name: string;
  field: string;
  plot: string;
  status: string;
  /** The model's likeliest label, even if it is unsure, then any other conditions. */
  guess: string[];
  confidence: number;
  said: Said | null;
  isRandom: boolean;
  /** Changes that are not yet on disk. */
  unsaved: number;
}

export interface Note {
  name: string;
  cause: string | null;
  look_for: string;
  look_alikes: string;
  caveat: string;
}

export interface About {
  folder: string;
  store: string;
  model: string;
  healthy: string | null;
  notMaize: string | null;
  hasFeatures: boolean;
  unreadable: number;
  notes: Record<string, Note | undefined>;
}

export interface Labelling {
  said: Record<string, Said | null>;
  labels: string[];
  sampled: number;
  canUndo: boolean;
  canRedo: boolean;
}

export interface Everything extends Labelling {
  about: About;
  photos: [string, string, string, string, string, string[], number][];
  order: number[];
  drawn: number[];
}

export interface Tally {
  right: number;
  wrong: number;
  unsure: number;
}

export interface Check extends Tally {
  sick_called_healthy: number;
  interval: [number, number] | null;
}

export interface Change {
  photos: number;
  before: Tally;
  after: Tally;
}

export interface Adaptation {
  path: string;
  option: string;
  added: string[];
  leftOut: string[];
  report: { by_label: Record<string, Change>; overall: Change; remembered: Change; advice: string[] };
}

export interface PhotoRecord {
  probabilities: Record<string, number>;
  reason: string | null;
  severity_percent: number | null;
  severity_reason: string | null;
}

export interface Filter {
  show: "all" | "open" | "labelled" | "corrected" | "random";
  answer: string;
  field: string;
  plot: string;
}
