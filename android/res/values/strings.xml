<?xml version="1.0" encoding="utf-8"?>
<resources>
    <string name="app_name">glslate renderer</string>
    <string name="environment">POJAV_RENDERER=opengles3:LIBGL_ES=3:GLSLATE_LOG=info:SDL_OPENGL_FORCE_SRGB_FRAMEBUFFER=0</string>

    <string name="title_backend">Draw with Vulkan or OpenGL ES</string>
    <string name="title_strict">Strict GLSL: refuse shaders that break the specification</string>
    <string name="title_cache">Turn the shader cache off</string>
    <string name="title_log">How much to write to the log</string>
    <string name="title_dump">Dump shaders to glslate-dump in the game folder</string>
    <string name="title_gl_version">Report another OpenGL version</string>
    <string name="title_quirks">Driver workarounds to turn on (NAME) or off (-NAME), separated by commas</string>
</resources>
