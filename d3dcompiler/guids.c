// Defines the interface ids, which the headers only declare elsewhere.
#include <windows.h>

#include <initguid.h>

#include <d3d11shader.h>
#include <d3d12shader.h>
