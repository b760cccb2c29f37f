// The shapes that the modules share. Names with underscores come from Python.

type Status = "diagnosed" | "unsure" | "not_maize" | "error";
type TextKey = keyof typeof import("./text/en.json");
type TextValues = Record<string, string | number>;
type Html = import("lit-html").TemplateResult;
type Outputs = import("onnxruntime-common").InferenceSession.ReturnType;

interface LabelInfo {
  labels: string[];
  healthy_label: string | null;
  not_maize_label: string | null;
}

interface FileInfo {
  file: string;
  sizes: number[][]; // width and height
}

interface SeverityInfo extends FileInfo {
  unmeasured_labels: string[];
  unmeasured_reasons: string[];
  least_sick_percent: number;
  most_healthy_percent: number;
  reasons: Record<string, string>; // a record's `severity_reason`, by its code
}

/** model.json, or /v1/model, which names no files. */
interface ModelInfo extends FileInfo, LabelInfo {
  name: string;
  version: string;
  reason_codes: (string | null)[];
  second_look_sizes: number[][];
  severity: SeverityInfo;
}

interface Note {
  name: string;
  cause: string | null;
  look_for: string;
  what_to_do: string[];
  look_alikes: string;
  further_reading: string[];
  caveat: string;
}

/** site.json */
interface Site {
  version: string;
  mode: "server" | "device";
  languages: Record<
    string,
    { name: string; direction: "ltr" | "rtl"; headings: Record<string, string>; notes: Record<string, Note> }
  >;
}

interface Condition {
  label: string;
  score: number;
  box: number[] | null;
}

/** The part of Python's record that the app keeps. */
interface Diagnosis {
  status: Status;
  label: string | null;
  confidence: number | null;
  probabilities: Record<string, number>;
  reason_code: string | null;
  conditions: Condition[];
  severity_percent: number | null;
  severity_reason_code?: string | null; // Records from version 0.1.0 have none.
  model: string;
}

/** With what its model's labels meant, since a record outlives the model that made it. */
type Result = Diagnosis & Omit<LabelInfo, "labels">;

interface PlantFinding {
  status: Status;
  label: string | null;
  confidence: number | null;
  conditions: string[];
  suspected: string[];
}

interface Visit {
  id: string;
  farm: string;
  field: string;
  started: string;
  renamed: string | null;
  finished: string | null;
  recordsPosition: boolean;
}

interface Position {
  latitude: number;
  longitude: number;
  accuracy: number | null; // metres; unknown for a position from EXIF
}

interface PlantAddress {
  visit: string;
  plant: number; // Two phones may give it to different plants.
  plantId: string;
}

interface PhotoDetails extends PlantAddress {
  id: string;
  fileName: string;
  date: string; // when it was taken
  added: string;
  updated: string;
  position: Position | null;
  correction: string | null;
}

interface PhotoRecord extends PhotoDetails {
  result: Result;
  waiting?: undefined;
}

interface WaitingPhoto extends PhotoDetails {
  waiting: "answer" | "check"; // for the scout to say where it belongs, or for its finding
}

type AnyPhoto = PhotoRecord | WaitingPhoto;

interface Deletion {
  id: string;
  visit: string;
  updated: string;
}

interface Pictures {
  photo: ArrayBuffer; // JPEG
  overlay: ArrayBuffer | null; // PNG, to stretch over the photo
}

type StoredPictures = Pictures | { photo: Blob; overlay: null };

interface Plant {
  id: string;
  number: number;
  name: string; // the number, with a letter if another plant has it too
  photos: PhotoRecord[];
  found: PlantFinding; // by the model
  said: PlantFinding | null; // by the scout
  counted: PlantFinding; // by the scout on the photos that they corrected, and by the model on the rest
  isDisputed: boolean; // A later photo contradicts the scout.
}

interface Tally {
  total: number;
  sick: number;
  healthy: number;
  unsure: number;
  conditions: { label: string; have: number; mayHave: number }[];
  notMaize: number;
}

interface Size {
  width: number;
  height: number;
}

type Photo = Size & { file: Blob }; // with its upright size
type Pixels = Size & { data: Uint8Array };

/** What the page asks of the worker. With no photo, it only gets ready. */
interface Job {
  mode: Site["mode"];
  model: ModelInfo;
  token: string | null;
  photo?: Photo;
}

interface Answer {
  diagnosis: Diagnosis;
  mask: Pixels | null; // 0 background, 1 leaf, 2 lesion
}

interface Examined {
  result: Result;
  pictures: Pictures;
}

interface Notice {
  kind: "good" | "info" | "warning";
  key: TextKey;
  values?: TextValues;
  subject?: string; // a file's name
  action?: { key: TextKey; run: () => unknown };
}

interface Progress {
  key: TextKey;
  values?: TextValues;
  skip?: () => void;
}

interface Page {
  title: string;
  besideTitle?: Html;
  hidesTitle?: boolean; // from sight, to leave the room to a finding
  showsQueue?: boolean;
  tab?: "check" | "visits" | "guide" | "about";
  back?: { href: string; text: string };
  content: Html;
  actions?: Html;
}
