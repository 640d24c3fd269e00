// flags: --stage vert
#version 400
subroutine float Shade(); // error: 'subroutine' is not supported
