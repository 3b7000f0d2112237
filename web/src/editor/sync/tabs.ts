/**
 * Tells this browser's other tabs to give up the job, and calls `onLost` when a newer tab does the same.
 * Another browser is noticed only when its saves conflict.
 */
export function claimJob(id: string, onLost: () => void): void {
  const channel = new BroadcastChannel(`keytrack.job.${id}`);
  channel.postMessage("claimed");
  channel.onmessage = onLost;
}
