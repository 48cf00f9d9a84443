#include "/lib/common.glsl"

varying vec4 tint;
varying vec2 atlasCoord;

#ifdef VERTEX

#include "/lib/shadows.glsl"
#include "/lib/waving.glsl"

uniform mat4 shadowModelViewInverse;

void main() {
    tint = gl_Color;
    atlasCoord = gl_MultiTexCoord0.st;
    vec3 player = wave((shadowModelViewInverse * gl_ModelViewMatrix * gl_Vertex).xyz);
    gl_Position = shadowProjection * shadowModelView * vec4(player, 1.0);
    gl_Position.xyz = distortShadow(gl_Position.xyz);
}

#else

uniform sampler2D tex;

void main() {
    gl_FragData[0] = texture2D(tex, atlasCoord) * tint;
}

#endif
