/** The newest tab of a browser to open a job has it. Tabs of other browsers are noticed by their saves. */
export function claimJob(id: string, onLost: () => void): void {
  const channel = new BroadcastChannel(`keytrack.job.${id}`);
  channel.postMessage("claimed");
  channel.onmessage = onLost;
}
