// Draws each of the programs in programs.js, and writes the pixels or the error into the page.
const {constants, programs} = globalThis.given;
const SIZE = 4;

function link(gl, stages) {
    const program = gl.createProgram();
    for (const [type, stage] of [[gl.VERTEX_SHADER, stages[0]], [gl.FRAGMENT_SHADER, stages[1]]]) {
        const shader = gl.createShader(type);
        gl.shaderSource(shader, stage.text);
        gl.compileShader(shader);
        if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS))
            throw new Error(gl.getShaderInfoLog(shader));
        gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS))
        throw new Error(gl.getProgramInfoLog(program));
    return program;
}

function fillBuffer(gl, target, numbers) {
    const buffer = gl.createBuffer();
    gl.bindBuffer(target, buffer);
    gl.bufferData(target, new Float32Array(numbers), gl.STATIC_DRAW);
    return buffer;
}

function bind(gl, program, {kind, name, binding}) {
    if (kind === 'uniform_block') {
        gl.uniformBlockBinding(program, gl.getUniformBlockIndex(program, name), binding);
        gl.bindBufferBase(gl.UNIFORM_BUFFER, binding, fillBuffer(gl, gl.UNIFORM_BUFFER, constants));
    } else if (kind === 'uniform_array') {
        gl.uniform4fv(gl.getUniformLocation(program, name), constants);
    } else if (kind === 'texture_unit') {
        gl.activeTexture(gl.TEXTURE0 + binding);
        gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 2, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE,
                      new Uint8Array([255, 0, 0, 255, 0, 255, 0, 255]));
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
        gl.uniform1i(gl.getUniformLocation(program, name), binding);
    } else if (kind === 'attribute') {
        const location = gl.getAttribLocation(program, name);
        fillBuffer(gl, gl.ARRAY_BUFFER, [0, 0, 1, 0, 0, 1, 1, 1]);
        gl.vertexAttribPointer(location, 2, gl.FLOAT, false, 0, 0);
        gl.enableVertexAttribArray(location);
    }
}

function draw({context, stages}) {
    const canvas = document.createElement('canvas');
    canvas.width = canvas.height = SIZE;
    const gl = canvas.getContext(context, {antialias: false});
    const program = link(gl, stages);
    gl.useProgram(program);
    for (const symbol of stages.flatMap(stage => stage.symbols))
        bind(gl, program, symbol);
    gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
    const pixels = new Uint8Array(4 * SIZE * SIZE);
    gl.readPixels(0, 0, SIZE, SIZE, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return Array.from(pixels);
}

document.getElementById('results').textContent = JSON.stringify(programs.map(program => {
    try {
        return draw(program);
    } catch (error) {
        return error.message;
    }
}));
