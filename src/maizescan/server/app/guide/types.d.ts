interface Note {
  label: string;
  language: string; // English where a publisher's language lacks the note
  telltale: string;
  by_severity: string[]; // the first step for a slight, a moderate and a severe case; or empty
  similar: string[];
}

interface Site {
  severity_limits: number[]; // the percents up to which a leaf is slightly, then moderately, sick
  drawings: Record<string, string>; // each label's file
}
