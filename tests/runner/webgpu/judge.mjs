// Prints `FILE<tab>ERROR` for each of the named WGSL files that Dawn refuses.
import {readFileSync, writeFileSync} from 'node:fs';
import {judge, openDevice} from './dawn.mjs';

const device = await openDevice('null');
for (const file of process.argv.slice(2)) {
    const error = await judge(device, readFileSync(file, 'utf8'));
    if (error)
        writeFileSync(process.stdout.fd, `${file}\t${error}\n`);
}
process.exit(0);
