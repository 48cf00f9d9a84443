attribute vec4 mc_Entity;
attribute vec2 mc_midTexCoord;

vec3 wind(vec3 world) {
    float time = frameTimeCounter * WAVE_SPEED;
    float gust = 0.6 + 0.4 * sin(0.3 * time + 0.05 * (world.x + world.z));
    return gust * (1.0 + rainStrength) * sin(time * vec3(1.9, 1.3, 1.6) + world.zxy + world.yzx);
}

vec3 wave(vec3 player) {
#ifdef WAVING_PLANTS
    int block = int(mc_Entity.x + 0.5);
    bool isTip = gl_MultiTexCoord0.t < mc_midTexCoord.t;
    if (block == BLOCK_PLANT && isTip) {
        player.xz += 0.08 * wind(player + cameraPosition).xz;
    } else if (block == BLOCK_LEAVES) {
        player += 0.03 * wind(player + cameraPosition);
    }
#endif
    return player;
}
