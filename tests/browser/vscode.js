// A page like the one in which VS Code shows outputs: its widget manager, on a real kernel.
import { KernelAPI, KernelConnection, ServerConnection } from "@jupyterlab/services";

const VIEW = "application/vnd.jupyter.widget-view+json";
const THEMES = {
  light: ["#ffffff", "#3b3b3b"],
  dark: ["#1f1f1f", "#cccccc"],
  "high-contrast": ["#000000", "#ffffff", "#6fc3df"],
  "high-contrast-light": ["#ffffff", "#292929", "#0f4a85"],
};
const VARIABLES = ["editor-background", "editor-foreground", "contrastBorder"];

async function start() {
  const bundle = await import("./ipywidgets.js");
  bundle.activate();
  window.vscIPyWidgets8.load();
  const token = new URLSearchParams(location.search).get("token");
  const serverSettings = ServerConnection.makeSettings({ token, appendToken: true });
  const model = await KernelAPI.startNew({ name: "python3" }, serverSettings);
  const kernel = new KernelConnection({ model, serverSettings });
  const loader = {
    widgetsRegisteredInRequireJs: new Set(),
    loadWidgetScript: (name) =>
      window.requirejs.config({ paths: { [name]: `nbextensions/${name}/index` } }),
    successHandler() {},
    errorHandler: (...details) => console.error(...details),
  };
  const manager = new window.vscIPyWidgets.WidgetManager(kernel, document.body, loader, () => {});
  return { kernel, manager };
}

const started = start();

window.vscode = {
  /** The keys that VS Code would have taken as shortcuts. */
  escaped: [],

  async run(code) {
    const { kernel, manager } = await started;
    const outputs = [];
    const request = kernel.requestExecute({ code });
    request.onIOPub = ({ header, content }) => {
      if (["display_data", "execute_result"].includes(header.msg_type)) outputs.push(content.data);
    };
    const { content } = await request.done;
    if (content.status !== "ok") throw new Error(content.traceback.join("\n"));
    for (const data of outputs) {
      const node = document.body.appendChild(document.createElement("div"));
      if (VIEW in data) {
        node.className = "cell-output-ipywidget-background";
        const view = await manager.create_view(await manager.get_model(data[VIEW].model_id));
        await manager.display_view(data, view, { node });
      } else {
        node.innerHTML = data["text/html"] ?? "";
      }
    }
    return outputs.at(-1)?.["text/plain"];
  },

  /** After a restart the editor marks no view, and a model's message throws. */
  async restart() {
    const { kernel } = await started;
    kernel.sendShellMessage = () => {
      throw new Error("Cannot send");
    };
  },

  theme(kind) {
    document.body.dataset.vscodeThemeKind = `vscode-${kind}`;
    VARIABLES.forEach((name, index) => {
      document.documentElement.style.setProperty(`--vscode-${name}`, THEMES[kind][index] ?? "");
    });
  },
};

document.body.addEventListener("keydown", ({ key }) => window.vscode.escaped.push(key));

// A click in an output that focuses nothing gives the focus to its first control.
document.body.addEventListener("click", ({ target }) => {
  const output = target.closest(".cell-output-ipywidget-background");
  if (output && !output.contains(document.activeElement)) {
    output.querySelector("select, input, button")?.focus();
  }
});
