package windowed;

import com.badlogic.gdx.ApplicationAdapter;
import com.badlogic.gdx.Gdx;
import com.badlogic.gdx.backends.lwjgl3.Lwjgl3Application;
import com.badlogic.gdx.backends.lwjgl3.Lwjgl3ApplicationConfiguration;
import com.badlogic.gdx.graphics.Color;
import com.badlogic.gdx.graphics.GL20;
import com.badlogic.gdx.graphics.PerspectiveCamera;
import com.badlogic.gdx.graphics.Pixmap;
import com.badlogic.gdx.graphics.VertexAttributes.Usage;
import com.badlogic.gdx.graphics.g2d.BitmapFont;
import com.badlogic.gdx.graphics.g2d.SpriteBatch;
import com.badlogic.gdx.graphics.g3d.Environment;
import com.badlogic.gdx.graphics.g3d.Material;
import com.badlogic.gdx.graphics.g3d.Model;
import com.badlogic.gdx.graphics.g3d.ModelBatch;
import com.badlogic.gdx.graphics.g3d.ModelInstance;
import com.badlogic.gdx.graphics.g3d.attributes.ColorAttribute;
import com.badlogic.gdx.graphics.g3d.environment.DirectionalLight;
import com.badlogic.gdx.graphics.g3d.utils.ModelBuilder;
import com.badlogic.gdx.utils.ScreenUtils;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import javax.imageio.ImageIO;

/** libGDX in its own window, with a lit model and some text. Prints the renderer, and saves one frame. */
public final class Gdx3d extends ApplicationAdapter {
    private static final int WIDTH = 320;
    private static final int HEIGHT = 240;

    public static void main(String[] arguments) {
        Lwjgl3ApplicationConfiguration configuration = new Lwjgl3ApplicationConfiguration();
        configuration.setWindowedMode(WIDTH, HEIGHT);
        configuration.disableAudio(true);
        new Lwjgl3Application(new Gdx3d(), configuration);
    }

    @Override
    public void create() {
        System.out.println(Gdx.gl.glGetString(GL20.GL_RENDERER));
        ScreenUtils.clear(0.2f, 0.2f, 0.4f, 1, true);
        drawBall();
        SpriteBatch sprites = new SpriteBatch();
        sprites.begin();
        new BitmapFont().draw(sprites, "glslate", 8, 24);
        sprites.end();
        save(Pixmap.createFromFrameBuffer(0, 0, WIDTH, HEIGHT));
        Gdx.app.exit();
    }

    private static void drawBall() {
        PerspectiveCamera camera = new PerspectiveCamera(60, WIDTH, HEIGHT);
        camera.position.set(0, 0, 5);
        camera.update();
        Environment lights = new Environment()
            .add(new DirectionalLight().set(Color.ORANGE, -1, -1, -1))
            .add(new DirectionalLight().set(Color.SKY, 1, 0.5f, -0.5f));
        Material white = new Material(ColorAttribute.createDiffuse(Color.WHITE));
        Model ball = new ModelBuilder().createSphere(4, 4, 4, 16, 16, white, Usage.Position | Usage.Normal);
        ModelBatch models = new ModelBatch();
        models.begin(camera);
        models.render(new ModelInstance(ball), lights);
        models.end();
    }

    private static void save(Pixmap frame) {
        BufferedImage image = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_RGB);
        for (int y = 0; y < HEIGHT; y++) {
            for (int x = 0; x < WIDTH; x++) {
                image.setRGB(x, HEIGHT - 1 - y, frame.getPixel(x, y) >>> 8);
            }
        }
        try {
            ImageIO.write(image, "png", new File("0.png"));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
