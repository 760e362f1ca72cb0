// Requests to the worker.

import { toast } from "./dom.js";

const TIMEOUT_MS = 15000;

/** `status` is 0 if the worker did not answer. */
export class Failure extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const token = {
  get: () => sessionStorage.getItem("token"),
  set: (value) => sessionStorage.setItem("token", value),
};

/** A header holds bytes, and the worker compares them with the token's UTF-8. */
const authorization = () =>
  token.get() ? { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(token.get()))}` } : {};

export async function request(path, body, timeout = TIMEOUT_MS) {
  let response, answer;
  try {
    const sent = body && { method: "POST", body: JSON.stringify(body) };
    const headers = { ...authorization(), ...(body && { "Content-Type": "application/json" }) };
    response = await fetch(path, { ...sent, headers, signal: AbortSignal.timeout(timeout) });
    answer = await response.json();
  } catch {
    throw new Failure(0, "The worker does not answer.");
  }
  if (!response.ok) throw new Failure(response.status, answer.error?.message ?? response.statusText);
  return answer;
}

/** Send what a button stands for, tell the user how that went, and return whether Kafka has it. */
export async function submit(button, path, record, confirmation) {
  if (button.ariaBusy === "true") return false;
  button.ariaBusy = "true";
  try {
    await request(path, record);
    toast(confirmation);
    return true;
  } catch (failure) {
    toast(`Not saved. ${failure.message}`);
    return false;
  } finally {
    button.ariaBusy = "false";
  }
}
