/** Hand the kernel's answer to the user: on the clipboard, or as a download. */

const FLASH_MS = 1600;
const PNG_SCALE = 2;

function flash(button: HTMLElement, words: string): void {
  button.dataset.flash = words;
  setTimeout(() => delete button.dataset.flash, FLASH_MS);
}

/** Until the kernel has answered, a button shows the words of its `data-reply`, if any. */
export function showWaiting(element: HTMLElement, waiting: boolean): void {
  const [words, { dataset }] = [element.dataset.reply, element.closest("label") ?? element];
  if (words && waiting) dataset.flash = words;
  else if (words) delete dataset.flash;
}

async function rasterised(svg: string): Promise<Blob> {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

export async function deliver(button: HTMLElement, content: Uint8Array, filename: string | null) {
  const text = () => new TextDecoder().decode(content);
  if (!filename) {
    try {
      await navigator.clipboard.writeText(text());
      flash(button, "Copied");
    } catch {
      flash(button, "Blocked");
    }
    return;
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(
    filename.endsWith(".png") ? await rasterised(text()) : new Blob([content as BlobPart]),
  );
  link.download = filename;
  // VS Code sees a download only if the link is in the page.
  document.body.appendChild(link).click();
  link.remove();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
