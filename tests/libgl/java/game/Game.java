package game;

import static common.Screen.HEIGHT;
import static common.Screen.WIDTH;
import static org.lwjgl.opengl.GL33.*;

import common.Screen;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import org.joml.Matrix4f;
import org.joml.Vector3f;
import org.lwjgl.BufferUtils;

/** Flies round an island, with the passes of a shader pack: shadows, a G-buffer and a composite. */
public final class Game {
    private static final int FRAMES = 3;
    private static final int STEPS_PER_FRAME = 30;
    private static final int SHADOW_SIZE = 1024;
    private static final Vector3f CENTRE = new Vector3f(World.SIDE / 2f, 11, World.SIDE / 2f);
    private static final Vector3f UP = new Vector3f(0, 1, 0);

    private final World world = new World();
    private final Sparks sparks = new Sparks();
    private final Program shadow = new Program("terrain.vert", "shadow.frag");
    private final Program terrain = new Program(Game::bindOutputs, "terrain.vert", "terrain.frag");
    private final Program composite = new Program("composite.vert", "composite.frag");

    private final int shadowBuffer = bindNewFramebuffer();
    private final int shadowMap = attach(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32, SHADOW_SIZE, SHADOW_SIZE);
    private final int geometryBuffer = bindNewFramebuffer();
    private final int albedo = attach(GL_COLOR_ATTACHMENT0, GL_RGBA8, WIDTH, HEIGHT);
    private final int normals = attach(GL_COLOR_ATTACHMENT1, GL_RGB16, WIDTH, HEIGHT);
    private final int glow = attach(GL_COLOR_ATTACHMENT2, GL_R11F_G11F_B10F, WIDTH, HEIGHT);
    private final int depth = attach(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT, WIDTH, HEIGHT);
    private final int sky = glGenTextures();
    private final FloatBuffer corners = BufferUtils.createFloatBuffer(8).put(0, new float[] {0, 0, 1, 0, 1, 1, 0, 1});

    public static void main(String[] arguments) throws IOException {
        Screen screen = new Screen(arguments);
        Game game = new Game();
        for (int frame = 0; frame < FRAMES; frame++) {
            game.play(frame);
            screen.present();
        }
    }

    Game() throws IOException {
        glBindTexture(GL_TEXTURE_2D, shadowMap);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);

        // None is close to half way between two bytes, where drivers round differently.
        float[] gradient = {0.98f, 0.80f, 0.62f, 0.701f, 0.76f, 0.88f, 0.42f, 0.60f, 0.901f, 0.25f, 0.42f, 0.80f};
        glBindTexture(GL_TEXTURE_1D, sky);
        glTexImage1D(GL_TEXTURE_1D, 0, GL_RGB8, 4, 0, GL_RGB, GL_FLOAT, gradient);
        glTexParameteri(GL_TEXTURE_1D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
        glTexParameteri(GL_TEXTURE_1D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);

        glFogf(GL_FOG_START, 45);
        glFogf(GL_FOG_END, 95);
    }

    private static void bindOutputs(int program) {
        glBindFragDataLocation(program, 0, "glow");
        glBindFragDataLocation(program, 1, "albedo");
        glBindFragDataLocation(program, 2, "normal");
    }

    private static int bindNewFramebuffer() {
        int framebuffer = glGenFramebuffers();
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glDrawBuffer(GL_NONE);
        return framebuffer;
    }

    private static int attach(int attachment, int format, int width, int height) {
        int texture = glGenTextures();
        int components = attachment == GL_DEPTH_ATTACHMENT ? GL_DEPTH_COMPONENT : GL_RGBA;
        glBindTexture(GL_TEXTURE_2D, texture);
        glTexImage2D(GL_TEXTURE_2D, 0, format, width, height, 0, components, GL_UNSIGNED_BYTE, (ByteBuffer) null);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
        glFramebufferTexture2D(GL_FRAMEBUFFER, attachment, GL_TEXTURE_2D, texture, 0);
        return texture;
    }

    void play(int frame) {
        glBindFramebuffer(GL_FRAMEBUFFER, shadowBuffer);
        for (int step = 0; step < STEPS_PER_FRAME; step++) {
            sparks.step();
        }
        Vector3f eye = new Vector3f(0, 13, 40).rotateY(0.5f + 0.9f * frame).add(CENTRE);
        Vector3f sun = new Vector3f(0.75f, 0.6f, 0.25f).normalize().rotateY(1.2f * frame);
        Matrix4f camera = new Matrix4f().perspective(0.85f, (float) WIDTH / HEIGHT, 1, 200).lookAt(eye, CENTRE, UP);
        Vector3f towardsSun = new Vector3f(CENTRE).add(sun);
        Matrix4f light = new Matrix4f().ortho(-48, 48, -48, 48, -60, 60).lookAt(towardsSun, CENTRE, UP);

        drawShadows(light);
        drawGeometry(camera);
        drawComposite(camera, light, eye, sun);
    }

    private void drawShadows(Matrix4f light) {
        glViewport(0, 0, SHADOW_SIZE, SHADOW_SIZE);
        glEnable(GL_DEPTH_TEST);
        glEnable(GL_CULL_FACE);
        glClearDepth(1);
        glClear(GL_DEPTH_BUFFER_BIT);
        world.draw(shadow.use().set("camera", light));
    }

    private void drawGeometry(Matrix4f camera) {
        glBindFramebuffer(GL_FRAMEBUFFER, geometryBuffer);
        glViewport(0, 0, WIDTH, HEIGHT);
        glDrawBuffers(new int[] {GL_COLOR_ATTACHMENT2, GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1});
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        world.draw(terrain.use().set("camera", camera).texture("blocks", 0, GL_TEXTURE_2D_ARRAY, world.texture));

        glDrawBuffer(GL_COLOR_ATTACHMENT2);
        glEnable(GL_BLEND);
        glBlendFunc(GL_ONE, GL_ONE);
        glDepthMask(false);
        sparks.draw(camera);
        glDepthMask(true);
        glDisable(GL_BLEND);
    }

    /** Draws as old games do: a quad from client memory, under a matrix from the stack. */
    private void drawComposite(Matrix4f camera, Matrix4f light, Vector3f eye, Vector3f sun) {
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        glDisable(GL_DEPTH_TEST);
        composite.use()
            .set("cameraInverse", new Matrix4f(camera).invert())
            .set("light", light)
            .set("eye", eye)
            .set("sun", sun)
            .texture("texture", 0, GL_TEXTURE_2D, albedo)
            .texture("normals", 1, GL_TEXTURE_2D, normals)
            .texture("glow", 2, GL_TEXTURE_2D, glow)
            .texture("depth", 3, GL_TEXTURE_2D, depth)
            .texture("shadow", 4, GL_TEXTURE_2D, shadowMap)
            .texture("sky", 5, GL_TEXTURE_1D, sky);
        glMatrixMode(GL_PROJECTION);
        glPushMatrix();
        glOrtho(0, 1, 0, 1, -1, 1);
        glBindVertexArray(0);
        glBindBuffer(GL_ARRAY_BUFFER, 0);
        glEnableClientState(GL_VERTEX_ARRAY);
        glVertexPointer(2, GL_FLOAT, 0, corners);
        glDrawArrays(GL_QUADS, 0, 4);
        glPopMatrix();
    }
}
