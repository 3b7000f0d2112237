/** A secret that the server shows only once. */
export function ShownOnce({ label, text }: { label: string; text: string }) {
  return (
    <label class="shown-once">
      {label}. Copy it now: it is not shown again.
      <input readOnly value={text} onFocus={(event) => event.currentTarget.select()} />
    </label>
  );
}

/** Shows an invitation link, with a warning if it works only on this computer. */
export function InvitationLink({ url, label = "Invitation link" }: { url: string; label?: string }) {
  return (
    <>
      <ShownOnce label={label} text={url} />
      {["127.0.0.1", "[::1]", "localhost"].includes(new URL(url).hostname) && (
        <p class="muted">
          It opens only on the computer that runs keytrack. To let others in, start keytrack with --host
          0.0.0.0, and with KEYTRACK_PUBLIC_URL set to the address at which they reach it.
        </p>
      )}
    </>
  );
}
