#!/bin/sh
# Packs the extension with the command of the named build folder, as refract.vsix in that folder.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
build=$(cd "$1" && pwd)
stage=$build/vscode

rm -rf "$stage"
mkdir "$stage"
cp "$here/package.json" "$here/language.json" "$here/grammar.json" "$here/README.md" \
    "$root/LICENSE" "$build/refract" "$stage"
"$root/node_modules/.bin/esbuild" "$here/extension.js" --bundle --minify --platform=node \
    --external:vscode --log-level=warning --outfile="$stage/extension.js"

# vsce has hundreds of dependencies that nothing else needs, so it is fetched only here.
cd "$stage"
npm exec --yes --ignore-scripts --loglevel error --package @vscode/vsce@3.6.2 -- \
    vsce package --no-dependencies --allow-missing-repository --out "$build/refract.vsix" \
    --target "$(node -p 'process.platform + "-" + process.arch')"
