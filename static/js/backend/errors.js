/** What a backend throws. */

import { labelOf } from "./labels.js";

/** The server's refusal, or status 0 when it could not be reached. */
export class ApiError extends Error {
  /**
   * @param {RefusalBody} body
   * @param {number} status
   */
  constructor(body, status) {
    super(body.cause ?? body.message ?? `The server answered with status ${status}.`);
    this.status = status;
    /** @type {string | null} A dotted path such as "optimizers.0.steps". */
    this.field = body.field ?? null;
    /** @type {number | null} The place of a mistake in a formula. */
    this.position = body.position ?? null;
    /** All that the server said, such as the `sheets` of a refused workbook. */
    this.details = body;
  }

  /** True if the request may well succeed once the server is back. */
  get mayPass() {
    return [0, 502, 503, 504].includes(this.status);
  }

  /** The message after its field's label: "Learning rate α: This must be more than 0." */
  get named() {
    const label = labelOf(this.field);
    return label ? `${label}: ${this.message}` : this.message;
  }
}
