// flags: --stage comp
#version 450
#extension GL_ARM_unheard_of : require // error: 'GL_ARM_unheard_of' is not supported
