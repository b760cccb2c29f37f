/** A failure that has a message for the user, in their language. */
export class Problem extends Error {
  /**
   * @param {TextKey} key
   * @param {TextValues} [values]
   */
  constructor(key, values) {
    super(key);
    this.key = key;
    this.values = values;
  }

  /** @param {unknown} error */
  static from(error) {
    if (error instanceof Problem) return error;
    if (error instanceof DOMException && error.name === "QuotaExceededError") return new Problem("storageFull");
    return new Problem("failed", { cause: error instanceof Error ? error.message : String(error) });
  }
}
