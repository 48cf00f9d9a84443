package old;

import static common.Screen.HEIGHT;
import static common.Screen.WIDTH;
import static org.lwjgl.opengl.GL13.*;

import common.Screen;
import java.io.IOException;
import org.joml.Matrix4f;

/** Draws as Minecraft 1.12 does, with no shader: terrain, lit creatures, a bar of items and a screen of text. */
public final class OldGame {
    private static final int FRAMES = 3;
    private static final int CREATURES = 40;
    private static final int LINES_OF_TEXT = 16;
    private static final float[] SKY = {0.6f, 0.8f, 1, 1};
    private static final float[][] SUNS = {{0.2f, 1, -0.7f, 0}, {-0.2f, 1, 0.7f, 0}};
    /** Each of a creature's boxes: its place and its size. */
    private static final float[][] LIMBS = {
        {0, 1.4f, 0, 1.4f}, {0, 2.2f, 1, 0.9f}, {-0.5f, 0.4f, -0.5f, 0.6f}, {0.5f, 0.4f, -0.5f, 0.6f},
        {-0.5f, 0.4f, 0.5f, 0.6f}, {0.5f, 0.4f, 0.5f, 0.6f}
    };

    private final Tessellator tessellator = new Tessellator();
    private final Textures textures = new Textures();
    private final Terrain terrain = new Terrain(tessellator);
    private final int box = glGenLists(1);

    public static void main(String[] arguments) throws IOException {
        Screen screen = new Screen(arguments);
        OldGame game = new OldGame();
        for (int frame = 0; frame < FRAMES; frame++) {
            game.play(frame);
            screen.present();
        }
    }

    public OldGame() {
        glNewList(box, GL_COMPILE);
        drawCube(Textures.HIDE);
        glEndList();
        glEnable(GL_TEXTURE_2D);
        glEnable(GL_CULL_FACE);
        glEnable(GL_ALPHA_TEST);
        glAlphaFunc(GL_GREATER, 0.1f);
        glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
        glClearColor(SKY[0], SKY[1], SKY[2], SKY[3]);
    }

    private void drawCube(int tile) {
        for (int face = 0; face < Tessellator.NORMALS.length; face++) {
            tessellator.face(face, -0.5f, -0.5f, -0.5f, 1, new Tessellator.Look(tile, 255, 0, 15));
        }
        tessellator.draw();
    }

    public void play(int frame) {
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        setUpCamera(frame);
        glEnable(GL_DEPTH_TEST);
        glEnable(GL_FOG);
        glFogi(GL_FOG_MODE, GL_LINEAR);
        glFogfv(GL_FOG_COLOR, SKY);
        glFogf(GL_FOG_START, 30);
        glFogf(GL_FOG_END, 70);
        textures.useLightMap(frame);
        glBindTexture(GL_TEXTURE_2D, textures.blocks);
        glShadeModel(GL_SMOOTH);
        terrain.draw();
        glShadeModel(GL_FLAT);
        lit(() -> drawCreatures(frame));
        textures.dropLightMap();
        glDisable(GL_FOG);

        glClear(GL_DEPTH_BUFFER_BIT);
        glMatrixMode(GL_PROJECTION);
        glLoadIdentity();
        glOrtho(0, WIDTH, 0, HEIGHT, -100, 100);
        glMatrixMode(GL_MODELVIEW);
        glLoadIdentity();
        lit(this::drawItems);
        glDisable(GL_DEPTH_TEST);
        drawText(frame);
    }

    private static void setUpCamera(int frame) {
        glMatrixMode(GL_PROJECTION);
        glLoadMatrixf(new Matrix4f().perspective(1.2f, (float) WIDTH / HEIGHT, 0.5f, 150).get(new float[16]));
        glMatrixMode(GL_MODELVIEW);
        glLoadIdentity();
        glRotatef(27, 1, 0, 0);
        glRotatef(17 + 50 * frame, 0, 1, 0);
        glTranslatef(-Terrain.SIDE / 2f - 0.3f, -21.2f, -Terrain.SIDE / 2f - 0.1f);
    }

    private static void lit(Runnable draws) {
        int[] switches = {GL_LIGHTING, GL_LIGHT0, GL_LIGHT1, GL_COLOR_MATERIAL, GL_RESCALE_NORMAL};
        for (int capability : switches) {
            glEnable(capability);
        }
        glColorMaterial(GL_FRONT_AND_BACK, GL_AMBIENT_AND_DIFFUSE);
        for (int light = 0; light < SUNS.length; light++) {
            glLightfv(GL_LIGHT0 + light, GL_POSITION, SUNS[light]);
            glLightfv(GL_LIGHT0 + light, GL_DIFFUSE, new float[] {0.6f, 0.6f, 0.6f, 1});
            glLightfv(GL_LIGHT0 + light, GL_SPECULAR, new float[] {0, 0, 0, 1});
        }
        glLightModelfv(GL_LIGHT_MODEL_AMBIENT, new float[] {0.4f, 0.4f, 0.4f, 1});
        draws.run();
        for (int capability : switches) {
            glDisable(capability);
        }
    }

    private void drawCreatures(int frame) {
        for (int creature = 0; creature < CREATURES; creature++) {
            int x = 20 + creature * 37 % 56;
            int z = 20 + creature * 23 % 57;
            glPushMatrix();
            glTranslatef(x, Terrain.height(x, z), z);
            glRotatef(31 * creature + 5 * frame, 0, 1, 0);
            for (float[] limb : LIMBS) {
                glPushMatrix();
                glTranslatef(limb[0], limb[1], limb[2]);
                glRotatef(40 * limb[0] * frame, 1, 0, 0);
                glScalef(limb[3], limb[3], limb[3]);
                glCallList(box);
                glPopMatrix();
            }
            glPopMatrix();
        }
    }

    private void drawItems() {
        for (int slot = 0; slot < 9; slot++) {
            glPushMatrix();
            glTranslatef(WIDTH / 2f + 30.3f * (slot - 4), 20.2f, 0);
            glRotatef(30, 1, 0, 0);
            glRotatef(43, 0, 1, 0);
            glScalef(16, 16, 16);
            drawCube(slot % Textures.TILES);
            glPopMatrix();
        }
    }

    private void drawText(int frame) {
        glEnable(GL_BLEND);
        for (int line = 0; line < LINES_OF_TEXT; line++) {
            String text = "Line %d of frame %d: x %d, z %d".formatted(line, frame, 37 * line, 91 * frame);
            int y = HEIGHT - 10 * (line + 1);
            glDisable(GL_TEXTURE_2D);
            glColor4f(0.2f, 0.2f, 0.2f, 0.6f);
            glRecti(1, y - 1, 3 + 6 * text.length(), y + 8);
            glEnable(GL_TEXTURE_2D);
            glBindTexture(GL_TEXTURE_2D, textures.font);
            glColor4f(1, 1, line % 2, 1);
            for (int index = 0; index < text.length(); index++) {
                drawLetter(text.charAt(index), 2 + 6 * index, y);
            }
        }
        glDisable(GL_BLEND);
    }

    private static void drawLetter(char letter, int x, int y) {
        float across = Textures.LETTERS_ACROSS;
        glBegin(GL_TRIANGLE_STRIP);
        for (int corner = 0; corner < 4; corner++) {
            int right = corner % 2;
            int up = corner / 2;
            glTexCoord2f((letter % Textures.LETTERS_ACROSS + right) / across, (letter / Textures.LETTERS_ACROSS + up) / across);
            glVertex3f(x + 8 * right, y + 8 * up, 0);
        }
        glEnd();
    }
}
