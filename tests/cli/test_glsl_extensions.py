"""The extensions that lavapipe cannot run give valid SPIR-V with the right parts in it."""

import re
import subprocess
import sys

import test_glsl_meaning
from command_case import PROJECT

RAYS = """
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(location = 2) rayPayloadEXT vec4 colour;
#define RAY 0, 255, 0, 1, 0, vec3(0), 0.5, vec3(1), 9.0
"""


class ExtensionTest(test_glsl_meaning.MeaningCase):
    def check(self, stage: str, extensions: str, source: str, *patterns: str) -> str:
        lines = "".join(f"#extension GL_{name} : require\n" for name in extensions.split())
        listing = re.sub(" +", " ", self.listing(stage, lines + source))
        for pattern in patterns:
            self.assertRegex(listing, pattern)
        self.run_command("--target-env=vulkan1.2", f"a.{stage}", "-Fc", "a.txt")
        return listing

    def test_the_manual_has_the_list(self) -> None:
        made = subprocess.check_output([sys.executable, PROJECT / "tools" / "glsl_extensions.py"])
        self.assertEqual((PROJECT / "docs" / "glsl-extensions.md").read_bytes(), made)

    def test_transform_feedback(self) -> None:
        source = """
        struct Wide { float a; double b; };
        layout(xfb_buffer = 1) out;
        layout(xfb_offset = 4) out gl_PerVertex { float gl_PointSize; vec4 gl_Position; };
        layout(location = 0, xfb_buffer = 2, xfb_offset = 8) out Wide wide;
        layout(location = 2, xfb_buffer = 3, xfb_stride = 40) out Some {
            float left_out; layout(xfb_offset = 12) float taken; };
        void main() { gl_Position = vec4(1); gl_PointSize = 1; }"""
        listing = self.check("vert", "", source, "OpExecutionMode %main Xfb")
        places = re.findall(r"%(\w+) XfbBuffer (\d)\n.*XfbStride (\d+)\n.*Offset (\d+)", listing)
        expected = {"gl_PointSize 1 24 4", "gl_Position 1 24 8", "a 2 24 8", "b 2 24 16"}
        self.assertEqual({" ".join(place) for place in places}, expected | {"taken 3 40 12"})

    def test_inline_decorations_and_modes(self) -> None:
        source = """
        #define GL_mine 1
        spirv_execution_mode(extensions = ["SPV_EXT_shader_stencil_export"], capabilities = [5013],
                             5027);
        spirv_decorate(11, 5014) out int gl_Stencil;
        layout(location = 0) spirv_decorate(0) out vec4 colour;
        layout(binding = 0) spirv_decorate_string(5635, "tint") uniform Data { vec4 tint; } data;
        void main() { gl_Stencil = GL_mine; colour = data.tint; }"""
        self.check("frag", "EXT_spirv_intrinsics", source, "StencilRefReplacingEXT",
                   "BuiltIn FragStencilRefEXT", "%colour RelaxedPrecision",
                   '%data UserSemantic "tint"')

    def test_pixels(self) -> None:
        extensions = """ARB_fragment_shader_interlock EXT_shader_tile_image NV_shader_sm_builtins
        EXT_fragment_invocation_density ARM_shader_core_builtins EXT_maximal_reconvergence
        AMD_shader_early_and_late_fragment_tests NV_sample_mask_override_coverage"""
        source = """
        layout(early_and_late_fragment_tests_amd, non_coherent_depth_attachment_readEXT) in;
        layout(override_coverage) out int gl_SampleMask[];
        layout(location = 1) tileImageEXT uattachmentEXT below;
        layout(binding = 0) coherent buffer Data { uvec4 sum; };
        void main() [[maximally_reconverges]] {
            beginInvocationInterlockARB();
            sum += colorAttachmentReadEXT(below) + uvec4(gl_SMIDNV, gl_CoreIDARM, gl_FragSizeEXT);
            endInvocationInterlockARB();
            gl_SampleMask[0] = int(depthAttachmentReadEXT(1));
        }"""
        self.check("frag", extensions, source, "PixelInterlockOrderedEXT", "OverrideCoverageNV",
                   r"(?s)OpBeginInvocationInterlock.*OpLoad.*OpStore.*OpEndInvocationInterlock",
                   "%below Location 1", "MaximallyReconvergesKHR", "EarlyAndLateFragmentTestsAMD")

    def test_viewports(self) -> None:
        source = """
        layout(viewport_relative, secondary_view_offset = 2) out int gl_Layer;
        void main() { gl_Layer = 1; gl_ViewportMask[0] = 3; gl_SecondaryPositionNV = vec4(1); }"""
        self.check("vert", "NV_viewport_array2 NV_stereo_view_rendering", source,
                   "%gl_Layer SecondaryViewportRelativeNV 2", "BuiltIn ViewportMaskNV")

    def test_older_rays(self) -> None:
        source = RAYS.replace("EXT", "NV") + """
        void main() { colour = vec4(gl_LaunchIDNV, 0); traceNV(scene, RAY, 2); }"""
        listing = self.check("rgen", "NV_ray_tracing", source, "OpStore %colour")
        location = re.findall(r"%colour Location (\d+)", listing)[0]
        self.assertRegex(listing, rf"OpTraceNV .* %uint_{location}\n")
        self.assertNotIn("SPV_KHR_ray_tracing", listing)
        self.check("rahit", "NV_ray_tracing", "void main() { ignoreIntersectionNV(); }",
                   "OpIgnoreIntersectionNV")

    def test_hit_objects(self) -> None:
        extensions = """EXT_ray_tracing EXT_shader_invocation_reorder NV_ray_tracing_motion_blur
        NV_shader_sm_builtins"""
        source = RAYS + """
        layout(binding = 1) buffer Data { uvec2 address; vec3 corners[3]; uint warps; vec4 seen; };
        void find(hitObjectEXT hit) { hitObjectTraceRayEXT(hit, scene, RAY, 2); }
        void main() {
            hitObjectEXT hit;
            colour = vec4(1);
            find(hit);
            hitObjectReorderExecuteEXT(hit, 5u, 3u, 2);
            seen = colour;
            hitObjectGetIntersectionTriangleVertexPositionsEXT(hit, corners);
            warps = gl_WarpIDNV;
            traceRayMotionNV(accelerationStructureEXT(address), RAY, 0.25, 2);
            warps += gl_WarpIDNV;
        }"""
        listing = self.check("rgen", extensions, source, "OpConvertUToAccelerationStructureKHR",
                             r"(?s)OpStore %colour.*TraceRayEXT (%\w+) .*ExecuteShaderEXT \1 "
                             r"%colour %uint_5 %uint_3.*OpLoad %v4float %colour")
        self.assertEqual(listing.count(" Volatile"), 3)

    def test_tensors(self) -> None:
        source = """
        layout(binding = 0) readonly uniform tensorARM<float, 2> source;
        layout(binding = 1, set = 2) uniform tensorARM<float, 1 + 1> sinks[2];
        void main() {
            float pair[2];
            tensorReadARM(source, uint[](1, 2), pair, gl_TensorOperandsOutOfBoundsValueARM, 7);
            tensorWriteARM(sinks[gl_WorkGroupID.x], uint[](tensorSizeARM(source, 1), 0), pair[1]);
        }"""
        self.check("comp", "ARM_tensors", source, "OutOfBoundsValueARM %float_7",
                   "%sinks DescriptorSet 2", "%source NonWritable", "DynamicIndexingARM")

    def test_qualcomm(self) -> None:
        extensions = "QCOM_image_processing QCOM_image_processing3 QCOM_tile_shading"
        source = """
        layout(shading_rate_xQCOM = 2, shading_rate_zQCOM = 3) in;
        layout(binding = 0, tile_attachmentQCOM, rgba8) uniform image2D tile;
        layout(binding = 1) uniform texture2D frames[2];
        layout(binding = 2) uniform sampler filtering;
        layout(binding = 3) uniform sampler2D key;
        layout(binding = 4) uniform sampler2D plain;
        void main() {
            uvec2 p = gl_TileOffsetQCOM;
            imageStore(tile, ivec2(p), textureGatherV2OffsetQCOM(plain, vec2(p), ivec2(1), 2) +
                textureBlockMatchSADQCOM(sampler2D(frames[1], filtering), p, key, p, uvec2(4)));
        }"""
        self.check("comp", extensions, source, "TileShadingRateQCOM 2 1 3",
                   "%key BlockMatchTextureQCOM",
                   r"OpImageGatherQCOM .* %uint_2 %uint_3 ConstOffset")

    def test_barriers_and_atomics(self) -> None:
        extensions = "EXT_split_barrier KHR_memory_scope_semantics EXT_buffer_reference"
        source = """
        layout(buffer_reference) buffer Counter { uint count; };
        layout(push_constant) uniform Data { Counter counter; };
        void main() {
            controlBarrierArrive();
            atomicAdd(counter.count, 1, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer,
                      gl_SemanticsRelease | gl_SemanticsMakeAvailable);
            controlBarrierWait();
        }"""
        self.check("comp", extensions, source, "OpMemoryModel PhysicalStorageBuffer64 Vulkan",
                   r"(?s)BarrierArrive.*OpAtomicIAdd \S+ \S+ %uint_5 %uint_8260 .*BarrierWait")
