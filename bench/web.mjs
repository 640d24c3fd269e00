// Serves web.py from the folder where the package is installed. A request is a line of JSON with a
// job, and the reply has a digest of what it made and the least CPU time of its runs.
import {createHash} from 'node:crypto';
import {createInterface} from 'node:readline';
import {createCompiler} from 'refract-compiler';

const MICROSECONDS_PER_SECOND = 1e6;

function cpuSeconds() {
    const {user, system} = process.cpuUsage();
    return (user + system) / MICROSECONDS_PER_SECOND;
}

const compiler = await createCompiler();
for await (const line of createInterface({input: process.stdin})) {
    const {folder, words, runs} = JSON.parse(line);
    process.chdir(folder);
    let seconds = Infinity;
    let result;
    let done = 0;
    do {
        const start = cpuSeconds();
        result = compiler.compile({arguments: words});
        seconds = Math.min(seconds, cpuSeconds() - start);
    } while (++done < runs);
    const hash = createHash('sha256').update(result.messages);
    result.outputs.forEach(output => hash.update(output.data));
    console.log(JSON.stringify({is_compiled: result.ok, digest: hash.digest('hex'), seconds}));
}
