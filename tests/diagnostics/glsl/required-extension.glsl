// flags: --stage comp
#version 450
#extension GL_ARM_tensors : require // error: 'GL_ARM_tensors' is not supported
