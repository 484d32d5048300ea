// Starts `reslint server`. Everything else is the server's work.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

// By name and not by language, since other extensions give manifests and templates languages of their own.
const documentSelector = ["**/*.{yaml,yml,json,tpl,gotmpl,tmpl,j2,jinja}", "**/Kustomization"].map((pattern) => ({
  scheme: "file",
  pattern,
}));

let client;

async function start() {
  const command = vscode.workspace.getConfiguration("reslint").get("path");
  client = new LanguageClient("reslint", "reslint", { command, args: ["server"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(`"${command} server" did not start. Install reslint[server], or set reslint.path.`);
  }
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

exports.activate = async (context) => {
  context.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("reslint.path")) await stop().then(start);
    }),
  );
  await start();
};

exports.deactivate = stop;
