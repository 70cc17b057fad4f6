// Reports a permission that the page has asked for in vain. The browser's prompt is in no frame.

/** @param {string} name @returns {void} */
function reportRefusal(name) {
  const words = [`${name} was asked for and not granted; to grant it, put it in start_buffer's permissions`];
  send({ at: Date.now(), trouble: { kind: "permission", words } });
}

/** @param {string} name @returns {Promise<PermissionStatus | null>} null if the browser cannot tell */
async function permissionStatus(name) {
  try {
    return await navigator.permissions.query({ name: /** @type {PermissionName} */ (name) });
  } catch {
    return null;
  }
}

/** Chromium refuses a prompt that nobody can answer, which changes the permission's state in every frame. @returns {void} */
function watchPermissions() {
  if (window.parent !== window) return;
  for (const name of ["geolocation", "notifications", "camera", "microphone", "clipboard-read"]) {
    permissionStatus(name).then((status) => status?.addEventListener("change", () => status.state === "denied" && reportRefusal(name), LISTENING));
  }
}

/** Other browsers leave the prompt open. There our script runs among the page's own, and sees the calls. @returns {void} */
function watchPermissionCalls() {
  /** @param {any} owner @param {string} method @param {(options: any) => string[]} needs @returns {void} */
  const wrap = (owner, method, needs) => {
    const original = owner?.[method];
    if (!original) return;
    /** @this {unknown} @param {unknown[]} values */
    owner[method] = function (...values) {
      const result = Reflect.apply(original, this, values);
      // Firefox cannot be asked about the clipboard, so a call that succeeds soon is taken as granted.
      const outcome = result instanceof Promise && method !== "requestPermission" ? result.then(() => true, () => false) : false;
      for (const name of needs(values[0])) {
        Promise.all([permissionStatus(name), Promise.race([outcome, new Promise((resolve) => setTimeout(resolve, 300))])])
          .then(([status, hasWorked]) => hasWorked || status?.state === "granted" || reportRefusal(name));
      }
      // The page gets a promise of its own, so that a refusal which it does not handle is still unhandled.
      return result instanceof Promise ? result.then((value) => value) : result;
    };
  };
  for (const method of ["getCurrentPosition", "watchPosition"]) wrap(navigator.geolocation, method, () => ["geolocation"]);
  for (const method of ["read", "readText"]) wrap(navigator.clipboard, method, () => ["clipboard-read"]);
  wrap(window.Notification, "requestPermission", () => ["notifications"]);
  wrap(navigator.mediaDevices, "getUserMedia", (wanted) => [wanted?.video && "camera", wanted?.audio && "microphone"].filter(Boolean));
}

if ("__afterimageMail" in globalThis) watchPermissionCalls();
else watchPermissions();
