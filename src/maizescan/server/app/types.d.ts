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
  languages: Record<string, { name: string; headings: Record<string, string>; notes: Record<string, Note> }>;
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
  recordsPosition: boolean;
}

interface Position {
  latitude: number;
  longitude: number;
  accuracy: number;
}

interface PhotoRecord {
  id: string;
  visit: string;
  plant: number;
  fileName: string;
  date: string;
  updated: string;
  position: Position | null;
  correction: string | null;
  result: Result;
}

interface Pictures {
  photo: ArrayBuffer; // JPEG
  overlay: ArrayBuffer | null; // PNG, to stretch over the photo
}

interface Plant {
  number: number;
  photos: PhotoRecord[];
  correction: string | null;
  found: PlantFinding; // by the model
  counted: PlantFinding; // the correction, if there is one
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

interface Page {
  title: string;
  tab?: "check" | "visits" | "guide" | "about";
  back?: { href: string; text: string };
  content: Html;
  actions?: Html;
}
